import random

from siteproof.model.structure.outline import find_number, pack_numbers, unpack_numbers


def test_a_number_is_found_only_where_it_is_whole():
    rng = random.Random(2)
    choices = [0, 1, 256, 257, 65_535, 65_536, 2**24]
    for _ in range(200):
        numbers = rng.choices(choices[: rng.choice([5, 7])], k=rng.randrange(1, 12))
        unpacked = unpack_numbers(pack_numbers(numbers), len(numbers))
        for wanted in (*choices, -1, 2**40):
            assert list(find_number(unpacked, wanted)) == [at for at, one in enumerate(numbers) if one == wanted]
