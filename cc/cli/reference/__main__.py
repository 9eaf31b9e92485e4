from cc.base.folders import bundled
from cc.cli.reference.files import generated_files

for (folder, name), text in generated_files().items():
    (bundled(folder) / name).write_text(text, encoding="utf-8")
