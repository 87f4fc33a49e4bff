# Shared by the scripts in this folder: where things are, and how to install what is missing.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
deps=${NUPHAR_DEPS:-$root/build/deps}

say() { echo "nuphar: $*" >&2; }

die() {
  say "$@"
  exit 1
}

has() { command -v "$1" >/dev/null; }

job_count() { echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"; }

has_header() {
  [ -e "$deps/include/$1" ] || echo "#if !__has_include(<$1>)
#error
#endif" | "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1
}

has_test_python() {
  local python
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import h5py, vtkmodules.vtkIOXML' 2>/dev/null && return
  done
  return 1
}

# The back end that this machine can run.
best_backend() {
  if has nvcc && nvidia-smi -L 2>/dev/null | grep -q '^GPU'; then echo cuda; else echo cpu; fi
}

can_use_apt() { has apt-get && [ -z "${NUPHAR_OFFLINE:-}" ]; }

# Installs Debian packages. Fails where that cannot be done.
install_packages() {
  [ $# -gt 0 ] || return 0
  can_use_apt || return 1
  local as_root=()
  if [ "$(id -u)" != 0 ]; then
    has sudo || return 1
    as_root=(sudo)
  fi
  say "installing $*"
  # A broken third-party source fails the update, and need not stop the install.
  "${as_root[@]}" apt-get -qq update >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --no-install-recommends "$@" >&2
}

require_packages() {
  install_packages "$@" || die "please install these, given by their Debian names: $*"
}

# The same, for those of the packages that are not installed yet.
require_missing() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  require_packages "${missing[@]}"
}

require_build_tools() {
  local missing=()
  has "${CXX:-c++}" || missing+=(g++)
  has cmake || missing+=(cmake)
  has ninja || has make || missing+=(ninja-build)
  has_header toml++/toml.h || missing+=(libtomlplusplus-dev)
  has_header CLI/CLI.hpp || missing+=(libcli11-dev)
  has_header fmt/format.h || missing+=(libfmt-dev)
  has_header png.h || missing+=(libpng-dev)
  has_header zlib.h || missing+=(zlib1g-dev)
  has_header nlohmann/json.hpp || missing+=(nlohmann-json3-dev)
  if ! has h5cc && ! has h5pcc && [ -z "${HDF5_ROOT:-}" ]; then
    missing+=(libhdf5-openmpi-dev)
  fi
  require_packages "${missing[@]}"
  # MPI is welcome, and not needed.
  has mpicc && has mpirun || install_packages libopenmpi-dev openmpi-bin ||
    say "there is no MPI here, so this build will run on one process"
}

# Unpacks Kokkos from the distribution's Trilinos source package into the folder $1. The source
# list is derived from apt's own and kept apart, so the system's lists stay as they are.
fetch_kokkos() {
  can_use_apt ||
    die "please install Kokkos 3.4 or later and set Kokkos_ROOT, or unpack its source to $1"
  say "downloading the Kokkos source (170 MB, as part of Trilinos)"
  local work list
  work=$(mktemp -d)
  mkdir -p "$work"/{sources,lists/partial,cache,kokkos}
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [ -r "$list" ] || continue
    sed -E 's/^[[:space:]]*deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/' "$list" \
      >"$work/sources/$(basename "$list")"
  done
  local apt=(apt-get -qq "-oDir::Etc::SourceList=/dev/null" "-oDir::Etc::SourceParts=$work/sources"
    "-oDir::State::Lists=$work/lists" "-oDir::Cache=$work/cache" "-oAPT::Sandbox::User=$(id -un)")
  "${apt[@]}" update >"$work/log" 2>&1 || true
  if ! (cd "$work" && "${apt[@]}" source --download-only trilinos) >>"$work/log" 2>&1; then
    cat "$work/log" >&2
    rm -rf "$work"
    die "apt has no Trilinos source. Install Kokkos and set Kokkos_ROOT, or unpack its source to $1"
  fi
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work/kokkos" --strip-components=3 --no-same-owner \
    --wildcards --no-wildcards-match-slash '*/packages/kokkos'
  mkdir -p "$(dirname "$1")"
  rm -rf "$1.part"
  mv "$work/kokkos" "$1.part"
  mv "$1.part" "$1"
  rm -rf "$work"
}
