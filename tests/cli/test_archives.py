import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pyarrow
import pytest


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def tarred(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return packed.getvalue()


def among_others(data):
    return {"README.md": b"About", "data/g.txt": data, "__MACOSX/data/._g.txt": b"\0"}


PACKERS = {
    "bz2": lambda data: bz2.compress(data[:999]) + bz2.compress(data[999:]),
    "xz": lzma.compress,
    "zst": lambda data: pyarrow.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped(among_others(data)),
    "tar": lambda data: tarred(among_others(data)),
    "tgz": lambda data: gzip.compress(tarred(among_others(data))),
    "tar.xz": lambda data: lzma.compress(tarred(among_others(data))),
}


@pytest.mark.parametrize("extension", PACKERS)
def test_a_packed_file_reads_as_the_plain_one_and_a_cut_one_is_refused(warpwalk, extension):
    packed = PACKERS[extension]((warpwalk.folder / "g.txt").read_bytes())
    path = warpwalk.folder / f"g.{extension}"
    path.write_bytes(packed)
    expected = warpwalk("convert g.txt -o -")
    assert warpwalk(f"convert {path.name} -o -") == expected
    assert warpwalk.shell(f"cat {path.name} | warpwalk convert - -o -").stdout == expected
    path.write_bytes(packed[: len(packed) // 2])
    assert "cut short" in warpwalk(f"info {path.name}", status=2)


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_one_of_several_files_is_chosen_by_its_path(warpwalk, pack):
    (warpwalk.folder / "set").write_bytes(
        pack({"d/notes.txt": b"no edge, here\n" * 9000 + b"x", "d/g.sif": b"a pp b\n"})
    )
    assert '"d/notes.txt", "d/g.sif". Choose one as set/FILE' in warpwalk("info set", status=2)
    assert warpwalk("convert set/d/g.sif -o -").endswith("\na b\n")
    assert "no such file" in warpwalk("info set/d/other.txt", status=2)
    assert "also reads" in warpwalk("convert set/d/g.sif -o set", status=2)


def test_a_workbook_is_named(warpwalk):
    (warpwalk.folder / "g.xlsx").write_bytes(zipped({"[Content_Types].xml": b"<Types/>"}))
    assert "save the sheet as CSV" in warpwalk("info g.xlsx", status=2)


def test_an_archive_that_expands_without_end_is_refused(warpwalk):
    piece = pyarrow.compress(b"a b\n" * (1 << 24), "zstd", asbytes=True)
    (warpwalk.folder / "g.zst").write_bytes(piece * 1000)
    assert "expands past the limit" in warpwalk("info g.zst", status=2)


def test_the_names_beside_packed_vectors_are_found(warpwalk):
    warpwalk("train g.txt -o v.tsv --fast --dimensions 4")
    files = {name: (warpwalk.folder / name).read_bytes() for name in ("v.tsv", "v.metadata.tsv")}
    (warpwalk.folder / "v.zip").write_bytes(zipped(files))
    (warpwalk.folder / "v.tsv.xz").write_bytes(lzma.compress(files["v.tsv"]))
    for packed in ("v.zip/v.tsv", "v.tsv.xz"):
        assert warpwalk(f"neighbors {packed}") == warpwalk("neighbors v.tsv")


@pytest.mark.parametrize("path", ["g.tgz", "g.tgz/g.txt"])
def test_a_changed_byte_in_a_gzipped_tar_is_found(warpwalk, path):
    packed = gzip.compress(tarred({"g.txt": b"ann bo\n"}) + bytes(1 << 19), compresslevel=0)
    (warpwalk.folder / "g.tgz").write_bytes(packed.replace(b"ann bo", b"amn bo"))
    assert "damaged" in warpwalk(f"info {path}", status=2)
