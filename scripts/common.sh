# shellcheck shell=bash
# What the scripts share. Their own messages go to standard error, so that trawl's output stays clean.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages PURPOSE...: installs those packages of packages.txt that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian: install the equivalents of scripts/packages.txt yourself." >&2
    return
  fi
  local purpose package installed missing=() as_root=()
  installed=$(dpkg-query --show --showformat='${db:Status-Status} ${Package} ')
  while read -r purpose package; do
    if [[ -n $purpose && " $* " == *" $purpose "* && " $installed" != *" installed $package "* ]]; then
      missing+=("$package")
    fi
  done <"$root/scripts/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "Root must install: ${missing[*]}. To do without root, see docs/building.md." >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# One job for each core, as long as each has a gigabyte, unless CMAKE_BUILD_PARALLEL_LEVEL gives the number.
job_count() {
  local cores gigabytes
  cores=$(nproc)
  gigabytes=$(awk '/^MemAvailable/ { print int($2 / 2^20) }' /proc/meminfo)
  echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$((gigabytes < 1 ? 1 : gigabytes < cores ? gigabytes : cores))}"
}

# configure PRESET [OPTION...]
configure() {
  # Another system's compiler has warnings of its own, which must not stop a user's build.
  grep -qs '^12\.' /etc/debian_version || set -- "$@" -DTRAWL_WERROR=OFF
  cmake -S "$root" --log-level=WARNING --preset "$@" >&2
}

# compile PRESET [TARGET]
compile() {
  (cd "$root" && cmake --build --preset "$1" --parallel "$(job_count)" --target "${2:-all}" >&2)
}
