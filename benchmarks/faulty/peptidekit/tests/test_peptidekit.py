"""Tests of the public interface, on invented sequences."""

import peptidekit as pk
import pytest
from peptidekit.ions import ionise, isoelectric_point, net_charge, retention_time

FASTA = """
; three invented proteins
>alpha soluble form
MSTACDELKGGFVLNPRAAEWTCFK
PLDNQYRSSGIVEK
>beta membrane form
MLLVAFWCGRGGFVLNPRTTDEYK
>gamma
mqndsaltkeefcpgyrvvk
"""


@pytest.fixture
def proteins():
    return pk.parse_fasta(FASTA)


def test_fasta_round_trip(proteins):
    assert [protein.name for protein in proteins] == ["alpha", "beta", "gamma"]
    assert pk.parse_fasta(pk.format_fasta(proteins, width=10)) == proteins


@pytest.mark.parametrize("text", ["MK", ">a\n", ">a\nMXK", ">a\nMK\n>a\nMR"])
def test_bad_fasta_is_refused(text):
    with pytest.raises(pk.FastaError):
        pk.parse_fasta(text)


def test_known_mass():
    assert pk.peptide_mass("PEPTIDE") == pytest.approx(799.360, abs=1e-3)


def test_modifications_end_with_their_block():
    plain = pk.peptide_mass("AMK")
    with pk.modified(M="O"):
        assert pk.peptide_mass("AMK") - plain == pytest.approx(15.995, abs=1e-3)
    assert pk.peptide_mass("AMK") == plain


@pytest.mark.parametrize(
    ("enzyme", "expected"),
    [
        ("trypsin", ["AKPDR", "GF"]),
        ("lys-c", ["AK", "PDRGF"]),
        ("asp-n", ["AKP", "DRGF"]),
    ],
)
def test_cleavage(enzyme, expected):
    assert [peptide.sequence for peptide in pk.digest("AKPDRGF", enzyme)] == expected


def test_missed_cleavages():
    peptides = pk.digest("AKGRL", "trypsin", missed=1)
    assert [peptide.sequence for peptide in peptides if peptide.missed] == ["AKGR", "GRL"]


def test_fragments_pair_up():
    ion = ionise("GASK")
    assert ion.charge == 2
    assert ion.fragments[0] + ion.fragments[-1] == pytest.approx(2 * ion.mz, abs=1e-3)


def test_isoelectric_point_is_neutral():
    point = isoelectric_point("ADKHEG")
    assert net_charge("ADKHEG", point) == pytest.approx(0, abs=0.02)
    assert isoelectric_point("DDEG") < point < isoelectric_point("KKRG")


def test_greasy_peptides_elute_late():
    assert retention_time("GSSK") < retention_time("GAVK") < retention_time("FLWK")


def test_fingerprint_points_to_its_protein(proteins):
    profiles = [pk.profile_one(protein, pk.Protocol()) for protein in proteins]
    peaks = [ion.mz + 0.002 for ion in profiles[1].ions]
    assert pk.identify(peaks, profiles) == [("beta", len(peaks)), ("alpha", 1)]
    assert pk.identify([123.4], profiles) == []


def test_narrow_window_lowers_coverage(proteins):
    wide = pk.profile_one(proteins[0], pk.Protocol())
    narrow = pk.profile_one(proteins[0], pk.Protocol(window=(300.0, 450.0)))
    assert 0 < narrow.coverage < wide.coverage


def test_alkylated_batch(proteins):
    protocol = pk.Protocol()
    with pk.modified(C="C2H3NO"):
        profiles = pk.profile_all(proteins, protocol)
        expected = [pk.profile_one(protein, protocol) for protein in proteins]
    assert profiles == expected
    assert pk.shared_peptides(profiles) == {"GGFVLNPR": ["alpha", "beta"]}


def test_unknown_enzyme_is_refused():
    with pytest.raises(ValueError, match="unknown enzyme"):
        pk.digest("AKGR", "papain")
