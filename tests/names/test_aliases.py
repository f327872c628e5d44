import pytest

import fner


@pytest.fixture
def enrich(tmp_path):
    def enrich(listing, body, language="en", encoding="utf-8"):
        (path := tmp_path / "aliases.csv").write_bytes(listing.encode(encoding))
        record = fner.load(aliases=path)({"body": body, "language": language})
        return {entity.name: entity for entity in record.entities}

    return enrich


def spellings(entity):
    return [mention.text for mention in entity.mentions]


def test_aliases_are_one_entity_with_the_users_name_and_id(enrich):
    listing = "name,type,id,aliases\nInternational Business Machines,ORGANIZATION,Q37156,Big Blue|IBM\n"
    found = enrich(listing, "Shares of IBM Corp. rose in London. Analysts still trust Big Blue.")
    entity = found["International Business Machines"]
    assert (entity.id, entity.type, spellings(entity)) == ("Q37156", "ORGANIZATION", ["IBM Corp.", "Big Blue"])
    assert found["London"].id is None


def test_rows_that_share_an_id_are_one_entity(enrich):
    found = enrich("id,name,type\n7,Alphabet,ORG\n7,Google,ORG\n", "Investors asked Google about Alphabet.")
    assert spellings(found["Alphabet"]) == ["Google", "Alphabet"]


def test_an_id_reaches_the_variants_that_the_model_knows(enrich):
    found = enrich(
        "name,type,id\nUnited States,LOCATION,us\nIngrid Halvorsen,PERSON,p1\n",
        "Ingrid Halvorsen flew to the U.S. on Monday. Halvorsen said little.",
    )
    assert (found["United States"].id, found["United States"].key) == ("us", "location:united-states")
    assert spellings(found["Ingrid Halvorsen"]) == ["Ingrid Halvorsen", "Halvorsen"]


def test_a_name_that_the_tagger_misses_is_found(enrich):
    assert spellings(enrich("name,type\nopen banking,PROPER\n", "Lenders fear open banking.")["open banking"]) == [
        "open banking"
    ]
    assert "好天气" in enrich("name,type\n好天气,ORGANIZATION\n", "他说好天气的股价上涨了。", "zh")


def test_ordinary_words_and_parts_of_other_names_are_left_alone(enrich):
    listing = "name,type,id\nNext,ORG,1\nTarget,ORG,2\nFord,ORG,3\nYork,LOC,4\n"
    found = enrich(listing, "Next week the target is New York, said Gerald Ford. Ford did not say why.")
    assert [entity.id for entity in found.values()] == [None, None]


def test_two_listed_names_are_never_merged(enrich):
    listing = "name,type,id\nKeldon,ORG,1\nKeldon Energy,ORG,2\n"
    found = enrich(listing, "The deal leaves Keldon Energy in the hands of Keldon.")
    assert {name: entity.id for name, entity in found.items()} == {"Keldon Energy": "2", "Keldon": "1"}


def test_an_alias_that_two_entities_claim_gives_no_id(enrich):
    listing = "name,type,id,aliases\nDelta Air Lines,ORG,1,Delta\nDelta Electronics,ORG,2,Delta\n"
    assert enrich(listing, "Shares of Delta rose, the company said.")["Delta"].id is None


def test_blocks_may_hold_for_one_type_or_one_language(enrich):
    listing = "name,block,type,language\nReuters,yes,,\nParis,yes,PERSON,\nLondon,yes,,es\n"
    assert set(enrich(listing, "She told Reuters of her years in Paris and London.")) == {"Paris", "London"}


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_a_file_is_read_as_spreadsheets_save_it(enrich, encoding, delimiter):
    listing = 'Name|Type|ID|Notes\r\n"Telefónica, S.A."|organization|TEF|\r\n|||\r\n'.replace("|", delimiter)
    assert enrich(listing, "Las acciones de Telefónica suben.", "es", encoding)["Telefónica, S.A."].id == "TEF"


@pytest.mark.parametrize(
    ("listing", "message"),
    [
        ("", "line 1: the first row must name the columns"),
        ("Acme,ORG\n", "line 1: the first row must name the columns"),
        ("name,type\nAcme,ORG\nZeta,FIRM\n", "line 3: the type of 'Zeta' is 'FIRM'"),
        ("name,type\nAcme, Inc,ORG\n", "line 2: there are more cells than columns"),
        ("name,type\n,ORG\n", "line 2: the name is empty"),
        ("name,block\nAcme,maybe\n", "line 2: block is 'maybe'"),
        ("name,type,language\nAcme,ORG,fr\n", "line 2: the language is 'fr'"),
        ('name,type\n"Acme,ORG\n', "line 2: unexpected end of data"),
    ],
)
def test_a_fault_gives_its_line_and_cause(enrich, listing, message):
    with pytest.raises(fner.FnerError, match=message):
        enrich(listing, "Text.")
