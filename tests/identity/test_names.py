import pytest

from measurements.identity.directory import Directory
from measurements.identity.names import names_agree, names_differ
from measurements.identity.people import Difference, Identity, differences, is_likely_same
from tests.films import BORN

ONE_NAME = [
    ("Ada Lovelace", "ADA LOVELACE"),
    ("Ada Lovelace", "Lovelace Ada"),
    ("Ada Lovelace", "Lovelace, Ada"),
    ("Ada Lovelace", "Ada Augusta Lovelace"),
    ("Ada M. Lovelace", "Ada Mary Lovelace"),
    ("Ada Lovelace", "A. Lovelace"),
    ("Ada Lovelace", "Miss Ada Lovelace"),
    ("Ada Lovelace", "Ada Lovelcae"),
    ("Ada Lovelace", "Ada Lovlace"),
    ("Ada Lovelace", "Lovelac Ada"),
    ("Ada Lovelace", "Adda Lovelace"),
    ("Ada Lovelace", "Aad Lovelace"),
    ("Ada Lovelace", "Ada Lovelace-King"),
    ("Beth Jones", "Beth Jonse"),
    ("Beth Jones", "Beth Jomes"),
    ("Beth Jones", "Jomes Beth"),
    ("Ada Lovelace", "Ada Lovelase"),
    ("Ida Larsen", "Ida Larson"),
    ("Emily Smith", "Emly Smyth"),
    ("Sophia Rossi", "Sofia Rosi"),
    ("Catherine Hill", "Katherine Hill"),
    ("Sarah O'Brien", "Sara O Brien"),
    ("Łucja Sørensen", "Lucja Sorensen"),
    ("Łucja Sørensen", "Lucja Soerensen"),
    ("Jürgen Müller", "Juergen Mueller"),
    ("Mary-Jane van der Berg", "Maryjane Vanderberg"),
    ("王小明", "小明 王"),
]
TWO_NAMES = [
    ("Ada Lovelace", "Beth Jones"),
    ("Ada Lovelace", "Eve Lovelace"),
    ("Ada Lovelace", "Ava Lovelace"),
    ("Ada Lovelace", "Adam Lovelace"),
    ("Ada Lovelace", "E. Lovelace"),
    ("Ada Lovelace", "Ada Byron"),
    ("Ada Mary Lovelace", "Eve Mary Lovelace"),
    ("Maria Clara Silva", "Maria Luisa Silva"),
    ("Maria Nowak", "Marta Nowak"),
    ("Nowak, Maria", "Nowak, Marta"),
    ("Nowak Maria", "Nowak Marta"),
    ("Nowak Kayla", "Nowak Layla"),
    ("Nowak Daniel", "Nowak Daniela"),
    ("Khan Amira", "Khan Amara"),
    ("Jayden Hill", "Jaylen Hill"),
    ("Marina Hill", "Marisa Hill"),
    ("Ada B. Jones", "Beth Jones"),
    ("Ada E. Jones", "Eve A. Jones"),
    ("Amy Hill", "May Hill"),
    ("Ella Hill", "Emma Hill"),
    ("Anna Hill", "Hanna Hill"),
    ("Jayden Hill", "Kayden Hill"),
    ("Daniel Hill", "Daniela Hill"),
    ("Twin A Hill", "Twin B Hill"),
    ("Patient 221", "Patient 222"),
    ("王小明", "王小红"),
    ("小明 王", "王小红"),
    ("김지민", "김지인"),
    ("रीना शर्मा", "रानी शर्मा"),
    ("Sara Khan", "Zara Khan"),
    ("Jasmine Khan", "Yasmine Khan"),
    ("Adeline Hill", "Madeline Hill"),
]
ADA = Identity("5001", "Ada Lovelace", BORN, "F")


@pytest.mark.parametrize(("one", "other"), ONE_NAME)
def test_one_name_is_found_however_it_is_written(one, other):
    for first, second in ((one, other), (other, one)):
        assert not names_differ(first, second)
        directory = Directory()
        directory.add("the patient", Identity("1", first, BORN))
        assert directory.likely(Identity("2", second, BORN)) == ["the patient"]


@pytest.mark.parametrize(("one", "other"), TWO_NAMES)
def test_twins_and_strangers_have_different_names(one, other):
    assert names_differ(one, other) and names_differ(other, one)


@pytest.mark.parametrize("part", ["Lovelace", "A. L.", ""])
def test_part_of_a_name_neither_differs_nor_agrees(part):
    assert not names_differ(part, "Ada Lovelace") and not names_agree(part, "Ada Lovelace")


@pytest.mark.parametrize(("sex", "found"), [("M", [Difference.SEX]), ("F", []), ("", []), ("O", []), ("U", [])])
def test_only_a_stated_sex_can_differ(sex, found):
    assert differences(Identity("5001", "Ada Lovelace", BORN, sex), ADA) == found


@pytest.mark.parametrize(("ours", "theirs"), [("5001", "0005001"), ("SC-1001", "sc 1001"), ("3042", "3042.0")])
def test_a_respelt_number_is_likely_the_same_but_not_known(ours, theirs):
    directory = Directory()
    directory.add("Ada", Identity(ours, "Ada Lovelace", BORN))
    for name in ("Ada Lovelace", ""):
        claimed = Identity(theirs, name, BORN)
        assert directory.known(claimed) is None and directory.likely(claimed) == ["Ada"]
    assert directory.likely(Identity(theirs, "Eve Lovelace", BORN)) == []


@pytest.mark.parametrize(
    "name",
    ["Anonymous", "ANON 0012", "Anonymized1", "Anónimo", "Anoniem", "Patient Name", "Unknown", "XXXX", "N.N.", "***"],
)
def test_an_anonymisers_name_identifies_nobody(name):
    stranger = Identity("77", name, BORN)
    directory = Directory()
    directory.add("the first stranger", stranger)
    assert not stranger.is_complete and directory.known(stranger) is None
    assert not is_likely_same(stranger, Identity("78", name, BORN))


@pytest.mark.parametrize("name", ["Anon Srisuk", "Jane Doe", "Patient 12", "Nam Le"])
def test_real_names_are_not_taken_for_dummies(name):
    assert Identity("77", name, BORN).is_complete


def test_jane_doe_is_a_dummy_beside_an_anonymisers_birth_date():
    assert Identity("77", "Jane Doe", BORN.replace(year=1970)).without_dummies() == Identity("77")


def test_an_outside_number_needs_birth_date_and_name():
    directory = Directory()
    directory.add("Ada", Identity("X-9", "Ada Lovelace", BORN), is_outside_number=True)
    assert directory.known(Identity("x-9", "Lovelace Ada", BORN)) == "Ada" and directory.owner("X-9") is None
    for name, born in (("Bo Berg", BORN), ("", BORN), ("Ada Lovelace", BORN.replace(year=2011))):
        assert directory.known(Identity("X-9", name, born)) is None
