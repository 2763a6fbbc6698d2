# Starts one node, which first gets its realm if its folder has none. The arguments are those of `tfaas host start`.
set -euf
mkdir -p -m 700 "$DATA_DIR"

platform_key="$SECRET_DIR/emulated-platform.key"
if [ "$MODE" != sgx ] && [ ! -e "$DATA_DIR/emulated-platform.key" ]; then
  (umask 077 && cat "$platform_key" > "$DATA_DIR/key.part")
  mv "$DATA_DIR/key.part" "$DATA_DIR/emulated-platform.key"
fi

common="--data-dir $DATA_DIR --mode $MODE --memory-mb $MEMORY_MB"
if [ -e "$DATA_DIR/realm.sealed" ] || [ -e "$DATA_DIR/state" ]; then
  join=""
# No realm is ever made over a store that is in use. So a first keeper that has lost its volume joins like any node.
elif [ "$POD_NAME" = "$FIRST_KEEPER" ] && tfaas host init $common --store "$STORE" $TERMS $INIT_OPTIONS; then
  join=""
else
  join="--join $PEER $TERMS"
fi

for provider in $PROVIDERS; do
  tfaas host allow --data-dir "$DATA_DIR" "$provider"
done
exec tfaas host start --foreground $common --store "$STORE" $join "$@"
