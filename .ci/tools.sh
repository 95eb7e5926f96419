# What the scripts here share.

# apt_install COMMAND PACKAGE: only if the command is missing.
apt_install() {
    command -v "$1" >/dev/null && return
    local sudo
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$2"
}

# For downloads, and never for tests.
twice() {
    "$@" || { sleep 5; "$@"; }
}
