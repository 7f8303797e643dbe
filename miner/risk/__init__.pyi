from .assessment import Assessment as Assessment
from .assessment import assess_risk as assess_risk
from .baseline import Study as Study
from .baseline import study_of as study_of
from .options import RiskOptions as RiskOptions
from .options import Summary as Summary
