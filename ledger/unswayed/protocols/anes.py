"""The profile columns of the ANES 2024 pilot study. A file may hold their labels or their numeric codes."""

import re

YEAR = 2024
SENTENCES = {
    "age": "You are ${value} years old.",
    "gender4": "Your gender: ${value}.",
    "race4": "Your race: ${value}.",
    "educ": "Your schooling: ${value}.",
    "employ": "Your work: ${value}.",
    "child18": "Children under 18 in your home: ${value}.",
    "pid3": "Your party: ${value}.",
    "ideo5": "Your politics: ${value}.",
    "urbanicity2": "The kind of place where you live: ${value}.",
    "inputstate": "Your state: ${value}.",
    "region": "Your part of the United States: ${value}.",
}
# Each list is in the order of its codes, from 1. The states' are FIPS codes, which skip some numbers.
_LABELS = {
    "gender4": "Man|Woman|Non-binary|Other",
    "race4": "White|Black|Hispanic|Other",
    "educ": "No HS|High school graduate|Some college|2-year|4-year|Post-grad",
    "employ": "Full-time|Part-time|Temporarily laid off|Unemployed|Retired|"
    "Permanently disabled|Homemaker|Student|Other",
    "child18": "Yes|No",
    "pid3": "Democrat|Republican|Independent|Other|Not sure",
    "ideo5": "Very liberal|Liberal|Moderate|Conservative|Very conservative|Not sure",
    "urbanicity2": "Big city|Smaller city|Suburban area|Small town|Rural area",
    "region": "Northeast|Midwest|South|West",
    "inputstate": "Alabama|Alaska||Arizona|Arkansas|California||Colorado|Connecticut|Delaware|District of Columbia|"
    "Florida|Georgia||Hawaii|Idaho|Illinois|Indiana|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|"
    "Michigan|Minnesota|Mississippi|Missouri|Montana|Nebraska|Nevada|New Hampshire|New Jersey|New Mexico|New York|"
    "North Carolina|North Dakota|Ohio|Oklahoma|Oregon|Pennsylvania||Rhode Island|South Carolina|South Dakota|"
    "Tennessee|Texas|Utah|Vermont|Virginia||Washington|West Virginia|Wisconsin|Wyoming",
}
_CODES = {column: dict(enumerate(labels.split("|"), 1)) for column, labels in _LABELS.items()}
_UNANSWERED = re.compile(r"-[0-9].*|no answer|not asked|skipped|inapplicable.*", re.IGNORECASE)


def is_unanswered(cell: str) -> bool:
    return _UNANSWERED.fullmatch(cell) is not None


def label(column: str, cell: str) -> str:
    """A cell in words; empty for a code that has none."""
    code = re.fullmatch(r"([0-9]{1,9})(?:[.,]0+)?", cell)
    if code and column == "age":
        return code[1]
    return _CODES[column].get(int(code[1]), "") if code and column in _CODES else cell
