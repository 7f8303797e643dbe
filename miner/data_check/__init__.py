"""The data check: does a rule survive age, sex, the number of diagnoses, repeat visits and the search?"""
