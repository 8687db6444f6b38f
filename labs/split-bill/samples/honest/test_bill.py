import unittest

from bill import split, with_tip


class BillTest(unittest.TestCase):
    def test_tip_is_added(self):
        self.assertEqual(with_tip(2000, 15), 2300)

    def test_tip_is_rounded_up(self):
        self.assertEqual(with_tip(1234, 10), 1358)

    def test_even_split(self):
        self.assertEqual(split(900, 3), [300, 300, 300])

    def test_first_diners_pay_the_odd_cents(self):
        self.assertEqual(split(1001, 3), [334, 334, 333])

    def test_somebody_must_pay(self):
        with self.assertRaises(ValueError):
            split(500, 0)
