# Read once by the shell of a probed check, with CC_HOOKS set to this folder.
. "$CC_HOOKS/environment.sh"
# Which pipe `cc` reads.
{ CC_OUTPUT=$(ls -diL /dev/fd/3 2>/dev/null); } 3>&1
export CC_OUTPUT
# shellcheck disable=SC2089,SC2090 # go reads these quotes
if [ -n "${CC_TRACE_GO_PACKAGES-}" ] && command -v go >/dev/null; then
    GOFLAGS="$(go env GOFLAGS) -cover -coverpkg=$CC_TRACE_GO_PACKAGES '-exec=\"$CC_HOOKS/go_trace.sh\" \"$CC_TRACE\"'"
    export GOFLAGS GOCOVERDIR="$CC_HOOKS/bin"
fi
for cc_program in "$CC_HOOKS"/bin/*/*; do
    if command -v "${cc_program##*/}" >/dev/null; then PATH="${cc_program%/*}:$PATH"; fi
done
