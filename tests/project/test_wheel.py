import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "penman", "distributed", "stanza"]))
import evocoref.cli
assert evocoref.__file__.startswith(sys.argv.pop(1))
evocoref.cli.main()
"""


def test_the_wheel_holds_all_that_it_needs_and_works_without_extras(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site = tmp_path / "site"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    packages = {path.name for path in site.iterdir() if not path.name.endswith(".dist-info")}
    assert packages == {"evocoref", "evocoref_en", "evocoref_es", "evocoref_neural", "evocoref_amr"}
    models = list(site.glob("*/models/*"))
    assert {"en", "es", "en-hybrid", "es-hybrid", "en-large", "es-large"} <= {model.name for model in models}
    for model in models:
        assert sum(path.stat().st_size for path in model.iterdir()) < 25e6

    def run(*arguments):
        command = [sys.executable, "-c", WITHOUT_EXTRAS, str(site), *arguments]
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, encoding="utf-8")

    assert "Evolved weights" in run("evolve", "--generations", "3").stdout
    found = run("search", "Rojas", str(ROOT / "examples" / "export.csv"), "--model", "plain")
    assert "Ella nunca la" in found.stdout
    hybrid = run("resolve", "--lang", "en", "--text", "Nadia came. She was tired.")
    assert hybrid.stdout.strip() == "Nadia came. Nadia was tired."
    refused = run("evolve", "--heuristics", "hybrid", "--lang", "en")
    assert refused.returncode == 2
    assert "pip install '.[train]'" in refused.stderr
