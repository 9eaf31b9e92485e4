# Read by the shell of a probed check, with CC_HOOKS set to this folder. Reading it twice changes nothing.
case ":${PYTHONPATH-}:" in
*":$CC_HOOKS:"*) ;;
*) export PYTHONPATH="$CC_HOOKS${PYTHONPATH:+:$PYTHONPATH}" ;;
esac
case "${NODE_OPTIONS-}" in
*"$CC_HOOKS"*) ;;
*) export NODE_OPTIONS="--require \"$CC_HOOKS/node.cjs\" ${NODE_OPTIONS-}" ;;
esac
