from maxgent import fixtures
from maxgent.verify.fixtures import document


def test_every_answer_of_the_corpus_recomputes():
    checked = fixtures.check()
    assert (checked.fixtures, checked.differences) == (len(fixtures.load()), ())


def test_the_corpus_is_what_its_command_writes():
    rebuilt = document.dumps(fixtures.make(corpus=True).fixtures)
    assert rebuilt.decode() == document.shipped("corpus.json")
