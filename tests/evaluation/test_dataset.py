import os

import pytest

from knuckleid.evaluation.dataset import read_dataset
from knuckleid.evaluation.errors import UnusableDataError


def dataset_of(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return read_dataset(root)


def test_folders_are_subjects_and_numbers_sort_as_numbers(tmp_path):
    names = ["s2/2.png", "s2/10.PNG", "s10/visit 1/b.jpg", "s10/visit 2/a.jpg"]
    dataset = dataset_of(tmp_path, *names)
    assert dataset.keys == names
    assert dataset.subjects == ["s2", "s10"]
    assert list(dataset.subject_of) == [0, 0, 1, 1]
    assert list(dataset.position_of) == [1, 2, 1, 2]


def test_flat_files_are_named_subject_n(tmp_path):
    names = ["7_left_2.bmp", "7_left_10.bmp", "7_right_1.bmp", "8_left_1.bmp"]
    dataset = dataset_of(tmp_path, *names, "cover.png", "thumbs/7_left_2.bmp")
    assert dataset.keys == names
    assert dataset.subjects == ["7_left", "7_right", "8_left"]
    assert list(dataset.person_of) == [0, 0, 1]
    assert dataset.passed_over == ["cover.png", "thumbs/7_left_2.bmp"]


def test_stray_files_are_passed_over_and_take_no_position(tmp_path):
    strays = ["__MACOSX/a/1.png", "a/.DS_Store", "a/._1.png", "a/Thumbs.db", "plan_1.png"]
    dataset = dataset_of(tmp_path, "a/1.png", "b/1.png", *strays)
    assert dataset.keys == ["a/1.png", "b/1.png"]
    assert dataset.passed_over == strays


def test_a_prefix_that_everybody_shares_names_no_person(tmp_path):
    assert dataset_of(tmp_path, "employee_17/1.png", "employee_18/1.png").n_people == 2


def test_a_name_in_another_encoding_becomes_printable(tmp_path):
    dataset = dataset_of(tmp_path, os.fsdecode(b"caf\xe9/1.png"), "z/1.png")
    assert dataset.keys[0] == r"caf\xe9/1.png"
    assert dataset.paths[0].exists()


def test_too_few_subjects_say_how_to_lay_the_folder_out(tmp_path):
    with pytest.raises(UnusableDataError, match=r"2 images.*SUBJECT_N"):
        dataset_of(tmp_path, "one.png", "two.png")
