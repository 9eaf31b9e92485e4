import unittest

from shop import total


class TotalTest(unittest.TestCase):
    def test_one(self):
        self.assertEqual(total(50, 1), 50)

    def test_ten_are_cheaper(self):
        self.assertEqual(total(50, 10), 400)

    def test_twenty(self):
        self.assertEqual(total(50, 20), 800)
