"""Lesson 13: generate the faulty recognisers, and grade their diagnoses."""
