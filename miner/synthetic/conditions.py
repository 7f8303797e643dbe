"""The common conditions of the synthetic population. The rates are plausible, and no estimate of anything."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SEXES = ("female", "male")
OLDEST = 100
# Rates are level within the age bands that the data check stratifies by: infants, 1 to 4, then five years.
AGE_BANDS = np.array([0, 1, *range(5, OLDEST, 5)])
REFERENCE_AGE = 60
# No rate grows past this age, or the oldest would have everything.
PLATEAU_AGE = 85


@dataclass(frozen=True)
class Condition:
    """An ICD-9-CM code, how often it arises with no planted cause, and in whom it can arise at all.

    `rate` is per patient for a chronic condition and per visit for an episode. It holds at the age of 60,
    and is multiplied by `growth` for each decade after.
    """

    code: str
    rate: float
    growth: float = 1.0
    ages: tuple[int, int] = (0, OLDEST)
    sex: str | None = None

    def possible(self) -> NDArray[np.bool_]:
        """Whether it can arise in each stratum, as `strata` numbers them."""
        of_age = (self.ages[0] <= AGE_BANDS) & (self.ages[1] > AGE_BANDS)
        return np.outer(of_age, [self.sex in (None, sex) for sex in SEXES]).ravel()

    def rates(self) -> NDArray[np.float64]:
        decades = (np.minimum(AGE_BANDS, PLATEAU_AGE) - REFERENCE_AGE) / 10
        return np.where(self.possible(), np.repeat(self.rate * self.growth**decades, len(SEXES)), 0.0)


def strata(age: NDArray[np.float64], sex: NDArray[np.uint8]) -> NDArray[np.uint8]:
    band_of_year = np.searchsorted(AGE_BANDS, np.arange(OLDEST), side="right") - 1
    return (band_of_year[age.astype(np.intp)] * len(SEXES) + sex).astype(np.uint8)


INFANT, CHILD, FERTILE = (0, 1), (0, 15), (20, 45)
ADULT, MIDDLE_AGED, OLD = (20, OLDEST), (40, OLDEST), (55, OLDEST)

CHRONIC = (
    Condition("401.9", 0.30, 1.2, ADULT),  # hypertension
    Condition("272.4", 0.17, 1.1, ADULT),  # hyperlipidemia
    Condition("272.0", 0.035, 1.1, ADULT),  # hypercholesterolemia
    Condition("272.1", 0.06, 1.0, ADULT),  # hyperglyceridemia
    Condition("278.00", 0.17, 1.0, (10, OLDEST)),  # obesity
    Condition("790.29", 0.12, 1.0, ADULT),  # hyperglycemia
    Condition("305.1", 0.10, 0.95, ADULT),  # smoking
    Condition("303.90", 0.035, 0.95, ADULT),  # alcohol dependence
    Condition("530.81", 0.09, 1.05, ADULT),  # reflux
    Condition("311", 0.08, 1.0, (15, OLDEST)),  # depression
    Condition("300.00", 0.04, 0.95, (15, OLDEST)),  # anxiety
    Condition("244.9", 0.06, 1.1, ADULT),  # hypothyroidism
    Condition("477.9", 0.05, 0.95, (1, OLDEST)),  # allergic rhinitis
    Condition("493.90", 0.035, 0.95, (1, OLDEST)),  # asthma
    Condition("715.90", 0.08, 1.3, MIDDLE_AGED),  # osteoarthritis
    Condition("414.01", 0.06, 1.3, MIDDLE_AGED),  # coronary atherosclerosis
    Condition("427.31", 0.035, 1.4, MIDDLE_AGED),  # atrial fibrillation
    Condition("428.0", 0.015, 1.4, MIDDLE_AGED),  # heart failure
    Condition("585.9", 0.04, 1.3, ADULT),  # chronic kidney disease
    Condition("285.9", 0.03, 1.1, (1, OLDEST)),  # anemia
    Condition("496", 0.015, 1.3, MIDDLE_AGED),  # chronic airway obstruction
    Condition("327.23", 0.012, 1.0, ADULT),  # sleep apnea
    Condition("571.2", 0.001, 1.0, ADULT),  # alcoholic cirrhosis
    Condition("357.2", 0.0, 1.0, ADULT),  # diabetic polyneuropathy
    Condition("274.9", 0.03, 1.1, ADULT),  # gout
    Condition("714.0", 0.03, 1.05, ADULT),  # rheumatoid arthritis
    Condition("696.1", 0.03, 1.0, (10, OLDEST)),  # psoriasis
    Condition("346.90", 0.035, 0.9, (10, OLDEST)),  # migraine
    Condition("733.00", 0.04, 1.4, MIDDLE_AGED),  # osteoporosis
    Condition("600.00", 0.08, 1.3, MIDDLE_AGED, "male"),  # prostatic hypertrophy
    Condition("185", 0.015, 1.4, OLD, "male"),  # prostate cancer
    Condition("174.9", 0.02, 1.1, MIDDLE_AGED, "female"),  # breast cancer
    Condition("331.0", 0.004, 2.5, OLD),  # Alzheimer's disease
    Condition("332.0", 0.006, 1.5, OLD),  # Parkinson's disease
    Condition("365.9", 0.012, 1.3, MIDDLE_AGED),  # glaucoma
    Condition("345.90", 0.012, 1.0, (1, OLDEST)),  # epilepsy
    Condition("555.9", 0.005, 1.0, (15, OLDEST)),  # Crohn's disease
    Condition("295.90", 0.007, 1.0, ADULT),  # schizophrenia
    Condition("314.01", 0.04, 1.0, (5, 25)),  # attention deficit
)

EPISODES = (
    Condition("465.9", 0.04, 0.8),  # upper respiratory infection
    Condition("466.0", 0.02),  # bronchitis
    Condition("462", 0.01, 0.8, (1, OLDEST)),  # pharyngitis
    Condition("461.9", 0.015, 1.0, (5, OLDEST)),  # sinusitis
    Condition("382.9", 0.07, 1.0, CHILD),  # otitis media
    Condition("466.19", 0.10, 1.0, INFANT),  # bronchiolitis
    Condition("486", 0.025, 1.1),  # pneumonia
    Condition("487.1", 0.012),  # influenza
    Condition("786.2", 0.02),  # cough
    Condition("780.60", 0.012, 0.85),  # fever
    Condition("786.05", 0.012, 1.1, (5, OLDEST)),  # shortness of breath
    Condition("786.50", 0.025, 1.0, ADULT),  # chest pain
    Condition("785.1", 0.008, 1.0, ADULT),  # palpitations
    Condition("780.2", 0.01, 1.1, (10, OLDEST)),  # syncope
    Condition("780.4", 0.015, 1.1, (10, OLDEST)),  # dizziness
    Condition("784.0", 0.02, 0.95, (5, OLDEST)),  # headache
    Condition("780.79", 0.025, 1.0, (10, OLDEST)),  # fatigue
    Condition("780.52", 0.015, 1.0, ADULT),  # insomnia
    Condition("789.00", 0.03, 1.0, (1, OLDEST)),  # abdominal pain
    Condition("558.9", 0.02, 0.9),  # gastroenteritis
    Condition("276.51", 0.01, 1.1),  # dehydration
    Condition("276.8", 0.012, 1.1, ADULT),  # hypokalemia
    Condition("564.00", 0.015, 1.1),  # constipation
    Condition("574.20", 0.015, 1.0, ADULT),  # gallstones
    Condition("577.0", 0.003, 1.0, ADULT),  # pancreatitis
    Condition("599.0", 0.035, 1.1),  # urinary infection
    Condition("592.0", 0.008, 1.0, ADULT),  # kidney stones
    Condition("584.9", 0.008, 1.2, ADULT),  # acute kidney failure
    Condition("038.9", 0.003, 1.2),  # septicemia
    Condition("682.6", 0.012),  # cellulitis
    Condition("692.9", 0.02),  # eczema
    Condition("706.1", 0.05, 1.0, (10, 30)),  # acne
    Condition("372.30", 0.008, 0.85),  # conjunctivitis
    Condition("724.2", 0.05, 1.0, (15, OLDEST)),  # back pain
    Condition("719.46", 0.02, 1.0, (10, OLDEST)),  # knee pain
    Condition("845.00", 0.006, 0.85, (5, OLDEST)),  # ankle sprain
    Condition("354.0", 0.006, 1.0, ADULT),  # carpal tunnel syndrome
    Condition("820.8", 0.002, 1.6, OLD),  # hip fracture
    Condition("410.90", 0.003, 1.3, MIDDLE_AGED),  # myocardial infarction
    Condition("434.91", 0.005, 1.3, MIDDLE_AGED),  # stroke
    Condition("453.40", 0.012, 1.1, ADULT),  # deep vein thrombosis
    Condition("415.19", 0.002, 1.1, ADULT),  # pulmonary embolism
    Condition("053.9", 0.005, 1.2, ADULT),  # shingles
    Condition("366.10", 0.06, 1.7, OLD),  # senile cataract
    Condition("562.10", 0.06, 1.7, OLD),  # diverticulosis
    Condition("V22.1", 0.09, 1.0, FERTILE, "female"),  # pregnancy
    Condition("648.83", 0.0, 1.0, FERTILE, "female"),  # gestational diabetes
    Condition("626.2", 0.02, 1.0, (15, 50), "female"),  # menorrhagia
    Condition("627.2", 0.04, 1.0, (45, 60), "female"),  # menopause
    Condition("V04.81", 0.03, 1.0, (1, OLDEST)),  # influenza vaccination
)

# What a visit holds when nothing else arose.
CHILD_CHECKUP, ADULT_CHECKUP = "V20.2", "V70.0"
