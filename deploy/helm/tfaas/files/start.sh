# Starts one node, which first gets its realm if its folder has none. The arguments are those of `tfaas host start`.
set -euf
mkdir -p -m 700 "$DATA_DIR"

platform_key="$SECRET_DIR/emulated-platform.key"
if [ "$MODE" != sgx ] && [ ! -e "$DATA_DIR/emulated-platform.key" ]; then
  (umask 077 && cat "$platform_key" > "$DATA_DIR/key.part")
  mv "$DATA_DIR/key.part" "$DATA_DIR/emulated-platform.key"
fi

common="--data-dir $DATA_DIR --mode $MODE --memory-mb $MEMORY_MB"
# No realm is ever made over a store that is in use. So a first keeper that has lost its volume joins like any node.
if [ "$POD_NAME" = "$FIRST_KEEPER" ] && [ ! -e "$DATA_DIR/realm.sealed" ] && [ ! -e "$DATA_DIR/state" ]; then
  tfaas host init $common $TERMS $INIT_OPTIONS || echo "No realm was made, so this node joins." >&2
fi

for provider in $PROVIDERS; do
  tfaas host allow --data-dir "$DATA_DIR" "$provider"
done
# A folder that has the realm joins again only after an upgrade.
exec tfaas host start --foreground $common --join "$PEER" $TERMS "$@"
