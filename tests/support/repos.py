"""Scratch git repositories."""

import subprocess


def git(root, *args):
    return subprocess.run(["git", *args], cwd=root, check=True, capture_output=True, text=True).stdout.strip()


def make_repo(root, files, branch="main"):
    root.mkdir(parents=True)
    git(root, "init", "-q", "-b", branch)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    if files:
        git(root, "add", "-A")
        git(root, "commit", "-qm", f"Start {root.name}")
    return root.resolve()
