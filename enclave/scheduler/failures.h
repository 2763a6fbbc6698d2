// What a caller is told when a function does not deliver.
#pragma once

#include "enclave/scheduler/call.h"

namespace tfaas {

Failure overloaded(bool has_started = false);
Failure held_back(Duration rest, bool is_suspended);
Failure timed_out(const Call& call, bool has_started);
Failure out_of_cpu(const Function& function);
Failure out_of_memory(const Function& function);
Failure crowded_out();
Failure instance_ended();
Failure input_too_large();
Failure output_too_large();
// What was thrown may hold anything that the function knows, so only its owner sees it.
Failure function_threw(const Call& call, const std::string& message, const std::string& stack);

}  // namespace tfaas
