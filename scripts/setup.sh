# shellcheck shell=bash
# Set-up shared by the scripts here, which source it from the top of the source tree.

# shellcheck disable=SC2034 # used by those scripts
build_packages=(autoconf automake gcc libc6-dev libck-dev libtool liburcu-dev make pkg-config)

is_installed() {
	[[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

# Installs those of the named Debian packages that are missing.
install_packages() {
	local package missing=() as_root=()

	if ! command -v apt-get >/dev/null; then
		echo "No apt-get here; assuming that you have the equivalents of: $*"
		return
	fi
	for package; do
		is_installed "$package" || missing+=("$package")
	done
	((${#missing[@]})) || return 0

	echo "Installing with apt-get: ${missing[*]}"
	if ((EUID != 0)); then
		if ! command -v sudo >/dev/null; then
			echo "There is no sudo: install those packages as root, then run this again." >&2
			return 1
		fi
		as_root=(sudo)
	fi
	# One unreachable source fails the update, though the others may have all that is needed.
	"${as_root[@]}" apt-get update -qq || true
	"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends "${missing[@]}"
}

# Clang's sanitizer runtimes are a package of their own in newer releases only.
install_sanitizer_runtimes() {
	local package

	command -v apt-cache >/dev/null || return 0
	package=libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev
	if [[ -n $(apt-cache show "$package" 2>/dev/null) ]]; then
		install_packages "$package"
	fi
}

# Shows a command's output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) || {
		echo "$output" >&2
		return 1
	}
}

# Configures every time, so that packages installed since the last run are found.
configure_build() {
	echo "Configuring in build/"
	[[ -x configure ]] || quietly autoreconf --install
	mkdir -p build
	(cd build && quietly ../configure)
}

build() {
	make -C build --no-print-directory -j"$(nproc)" "$@"
}
