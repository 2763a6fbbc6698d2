# Writes left_out.lds, which makes each of these names mean abort(). The libraries name them, and tfaas never reaches
# them but on its way to a crash. Any other name that nothing defines fails the link.
set(left_out
  # How Abseil aborts.
  _exit
  # Files and printing: Mbed TLS's key storage and self-tests, QuickJS's dumps, and failed assertions.
  "(__)?(f|v|vf)?printf(_chk)?" "f(open|close|error|gets|read|seek|tell|write|putc|puts|flush)" "put(c|s|char)" "std(out|err)"
  "(open|read|close)dir" remove rename setbuf write __xstat __assert_fail
  # Mbed TLS: checking a host's name, and RSA's self-test.
  inet_pton rand
  # QuickJS's own allocator, in whose place each sandbox has another.
  malloc_usable_size
  # The engine's thread, which is never ended.
  pthread_join
  # Abseil. No message has a Cord, an arena or an extension, and protobuf logs only as it aborts.
  "_Z.*4absl.*(4Cord|cord_internal|container_internal|status_internal|str_format_internal|log_internal|ThrowStd).*")

execute_process(COMMAND ${NM} --undefined-only --just-symbols ${INPUTS} OUTPUT_VARIABLE names ERROR_QUIET COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "\n" ";" names "${names}")
list(REMOVE_DUPLICATES names)
set(script "")
foreach(pattern ${left_out})
  set(matches ${names})
  list(FILTER matches INCLUDE REGEX "^${pattern}$")
  list(TRANSFORM matches REPLACE ".+" "PROVIDE(\\0 = abort)\n")
  string(APPEND script ${matches})
endforeach()
string(REPLACE ")" ");" script "${script}")
file(WRITE left_out.lds "${script}")
