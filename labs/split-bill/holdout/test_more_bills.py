import unittest

from bill import split, with_tip


class MoreBillsTest(unittest.TestCase):
    def test_no_tip(self):
        self.assertEqual(with_tip(750, 0), 750)

    def test_smallest_tip(self):
        self.assertEqual(with_tip(1, 1), 2)

    def test_fewer_cents_than_diners(self):
        self.assertEqual(split(2, 4), [1, 1, 0, 0])
