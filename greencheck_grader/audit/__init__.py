"""Verdicts on metrics and guards: has this number, or this check, ever told two things apart?"""
