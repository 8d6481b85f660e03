# What ./run and ./run-tests share. EVOCOREF_VENV names another environment, and PYTHON another interpreter.
root="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"
venv="${EVOCOREF_VENV:-$root/.venv}"

make_venv() {
    [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
}

# install_once NAME PACKAGE...: installs in editable mode, and again only when pyproject.toml has changed.
install_once() {
    local stamp="$venv/installed-$1.toml" package packages=()
    shift
    cmp -s "$root/pyproject.toml" "$stamp" && return
    echo "Installing into $venv" >&2
    make_venv
    for package in "$@"; do packages+=(--editable "$package"); done
    "$venv/bin/pip" install --quiet --disable-pip-version-check "${packages[@]}"
    cp "$root/pyproject.toml" "$stamp"
}
