from typing import Annotated

from sparse_bandits._common.digests import text_digest, value_digest

# Python 3.12 and 3.13 each changed how some of these lines are parsed or dumped.
CODE = """
class Arm:
    def text(self, width=None):
        return f"{self.mean:{width}.2f} and {self.name!r}" ""
"""


def test_a_code_digest_is_the_same_in_every_version_of_python():
    assert text_digest(CODE) == "1ecdb0f97c3771c6579a"


def test_a_code_digest_ignores_only_comments_docstrings_and_layout():
    assert text_digest(f'"""Words."""\n# More words.\n\n{CODE}') == text_digest(CODE)
    values = ["None", "0", "0.0", "False", "''", "b''", "[]", "()", "'None'"]
    assert len({text_digest(CODE.replace("None", value)) for value in values}) == len(values)


def test_the_digest_of_an_annotation_is_the_same_in_every_version():
    assert (
        value_digest(Annotated[int, "arms"])
        == "0428c8363518f67c6cde"
        != value_digest(Annotated[int, "s"])
    )
