import numpy as np

from auditor.documents import from_text, group_of
from auditor.schemes.pmark.segmentations import DOCUMENT, NO_BREAK, PARAGRAPH, segmentations
from auditor.sentences import split


def of(text):
    return segmentations(split(from_text(text, "text")))


def test_plain_prose_has_one_segmentation_that_knows_its_breaks():
    posts = [from_text("It rained. We left.\n\nThey stayed.", "a"), from_text("Nobody came.", "b")]
    (units,) = segmentations(split(group_of("group", posts)))
    assert units.opens.tolist() == [DOCUMENT, NO_BREAK, PARAGRAPH, DOCUMENT]
    assert units.take(np.array([1, 3])).opens.tolist() == [DOCUMENT, DOCUMENT]


def test_paragraphs_of_html_are_breaks_too():
    assert of("<p>It rained. We left.</p><p>They stayed.</p>")[0].opens.tolist() == [
        DOCUMENT,
        NO_BREAK,
        PARAGRAPH,
    ]


def test_a_cited_text_as_it_stands_weighs_least_and_is_not_pooled():
    main, verbatim = of("It rained (Lee, 2019). We left (Ito, 2020). They stayed.")
    assert (main.pooled, verbatim.pooled) == (True, False)
    assert verbatim.weight < main.weight / 4


def test_sentences_joined_by_a_semicolon_are_also_offered_apart():
    whole, clauses = of("The river rose; the town was flooded. Nobody came.")
    assert (len(whole), clauses.texts) == (2, ["The river rose.", "the town was flooded.", "Nobody came."])


def test_a_lists_numbers_take_places_of_their_own_in_one_segmentation():
    plain, *_, listed = of("It is simple.\n\n1. Boil the water.\n2. Add the tea.")
    assert (plain.steps.tolist(), listed.steps.tolist()) == ([0, 1, 2], [0, 2, 4])


def test_halves_are_cut_at_the_middle_clause_and_pairs_stay_within_a_paragraph():
    long = "At first, the river rose very slowly, but by night the town was under water."
    first, second, joined = of(f"{long} We left.\n\nThey stayed.")[0].parts()
    assert first == ["At first, the river rose very slowly.", None, None]
    assert second == ["by night the town was under water.", None, None]
    assert joined == [f"{long} We left.", None, None]
