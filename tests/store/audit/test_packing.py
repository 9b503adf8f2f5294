import random

from siteproof.store.audit.packing import Packer, without_passwords


def test_the_quick_search_of_packed_bytes_misses_no_password():
    rng, packer = random.Random(9), Packer()
    for _ in range(500):
        name, password = ("".join(rng.choices("aé語😀:@ ", [99] * 4 + [1] * 3, k=rng.choice([1, 4, 90]))) for _ in "ab")
        value = [rng.randrange(300), "https://example.com", f"https://{name}:{password}@example.com/", 64]
        assert packer.unpack(packer.pack(value), list) == without_passwords(value), value
