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
    "$venv/bin/pip" install --disable-pip-version-check "${packages[@]}" >&2
    cp "$root/pyproject.toml" "$stamp"
}

# Linux's usual torch is a CUDA build of several GB. A wheel on pip's own path, or a CPU build, comes first.
install_torch() {
    local pip=("$venv/bin/pip" --disable-pip-version-check) torch="torch>=2.4"
    "${pip[@]}" install --quiet --no-index --no-deps "$torch" 2> /dev/null && return
    if [ "$(uname)" = Linux ]; then
        echo "Installing the CPU build of torch" >&2
        "${pip[@]}" install --quiet uv
        "$venv/bin/uv" pip install --python "$venv/bin/python" --torch-backend cpu "$torch" && return
        echo "The CPU build is out of reach, so the usual one follows: about 3 GB" >&2
    fi
    "${pip[@]}" install "$torch" && return
    echo "The tests need $torch, which has no build for an Intel Mac. ./run works without it" >&2
    return 1
}
