import pytest

from pair.jobs.command_output import read_as_event

PRIVATE = ("/customers/", "my notes.txt")
SAID = "error: swordfish is wrong\n"


@pytest.fixture
def kept(tmp_path):
    root = tmp_path / "project"
    (root / "customers").mkdir(parents=True)
    for name in (".env", "app.py", "customers/list.txt"):
        (root / name).write_text("swordfish\n")
    (root / "link.txt").symlink_to(".env")

    def read(command, output=SAID, folder="."):
        command = command.replace("ROOT", str(root))
        return repr(read_as_event(1, root, root / folder, command, 1, output.encode(), "run", PRIVATE).reading)

    return read


@pytest.mark.parametrize(
    "command",
    [
        "./load .env",
        "./load link.txt",
        "./load .e*",
        "./load c*/*.txt",
        "./load l?nk.*",
        "./load --config=.npmrc",
        "./load<x.pem;exit 1",
        "./load 'my notes.txt'",
        r"./load my\ notes.txt",
        """sh -c "./load 'my notes.txt'" """,
        "./load ROOT/customers/list.txt",
    ],
)
def test_no_output_is_kept_of_a_command_that_names_a_private_file(kept, command):
    assert "swordfish" not in kept(command)


def test_a_name_is_read_from_the_folder_of_the_command(kept):
    assert "swordfish" not in kept("../load list.txt", folder="customers")


@pytest.mark.parametrize(
    "output",
    [
        "\x1b[1m--- a/.env\x1b[m\r\n+++ b/.env\r\n@@ -1 +1 @@\r\n+swordfish\r\n",
        "--- a/gone.pem\n+++ /dev/null\n-swordfish\n",
        "./customers/list.txt:swordfish\n",
    ],
)
def test_no_output_is_kept_that_shows_a_private_file(kept, output):
    assert "swordfish" not in kept("make check", output)


@pytest.mark.parametrize("output", [SAID, f"credentials: missing\n{SAID}", f"--- a/app.py\n+++ b/app.py\n{SAID}"])
def test_other_output_is_kept(kept, output):
    assert "swordfish" in kept("./load --config=app.py *.py", output)


def test_a_commands_secret_is_masked_where_its_program_prints_it_bare(kept):
    command = "PGPASSWORD=postgres API_TOKEN=k9Zq-77x ./load --password 'hunter22' db"
    reading = kept(command, "error: cannot use k9Zq-77x or hunter22 for postgres/hunter222\n")

    assert "cannot use [masked] or [masked] for postgres/hunter222" in reading
    assert "k9Zq" not in reading
