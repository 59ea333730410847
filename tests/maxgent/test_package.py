"""The top level of the package, as a user meets it."""

import pickle
import pydoc

import gmpy2
import pytest

import maxgent

CALLS = {
    "Solution": lambda: maxgent.solve("balls"),
    "Points": lambda: maxgent.points("balls", eta=0.1),
    "Count": lambda: maxgent.count("balls", eta=0.1, by_sum=True, mode=True),
    "Verification": lambda: maxgent.verify("balls", eta=0.1),
    "Thresholds": lambda: maxgent.threshold("balls", scale=3, theta=0.2, epsilon=0.01),
    "Tightness": lambda: maxgent.tightness("balls", scales=[3, 4], eta=0.1),
    "Hunt": lambda: maxgent.hunt("lemma-2.1", cases=3),
    "Between": lambda: maxgent.between({"rain": ("0.5", "0.8"), "sun": None}),
    "Export": lambda: maxgent.export("balls", to="latte"),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_result_is_exported_and_survives_pickling(name):
    result = CALLS[name]()
    copy = pickle.loads(pickle.dumps(result))
    assert type(copy) is getattr(maxgent, name)
    assert repr(copy) == repr(result)
    assert "<table>" in copy._repr_html_()


def test_star_import_gives_the_verbs():
    names = {}
    exec("from maxgent import *", names)
    assert names["verify"]("balls")["lemma-2.1"].verdict is names["Verdict"].HOLDS


def test_verify_has_help_and_pickles_like_a_function():
    text = pydoc.render_doc(maxgent.verify)
    assert "epsilon" in text
    assert "Decide claims" in text
    assert pickle.loads(pickle.dumps(maxgent.verify)) is maxgent.verify


def test_a_point_prints_past_pythons_limit_on_digits():
    (point,) = maxgent.points("x = 10000; y = 10000")
    assert f"realizations={gmpy2.comb(20000, 10000)}," in repr(point)
