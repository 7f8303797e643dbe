"""A reading as plain values."""

from datetime import date, timedelta


def baskets(reading):
    return reading.cohort.transactions.to_baskets()


def ages(reading):
    return [None if age is None else round(age, 1) for age in reading.cohort.visits["age"]]


def sexes(reading):
    return [None if sex is None else reading.cohort.sexes[sex] for sex in reading.cohort.visits["sex"]]


def dates(reading):
    return [
        None if day is None else str(date(1970, 1, 1) + timedelta(day))
        for day in reading.cohort.visits["day"]
    ]


def labels(reading):
    return {item.key: item.label for item in reading.cohort.items}


def systems(reading):
    return {item.key: item.system.value for item in reading.cohort.items}


def skipped(reading):
    return {each.reason: each.rows for each in reading.report.skipped_reasons}
