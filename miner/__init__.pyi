from .bases import closed_rules as closed_rules
from .bases import minimal_generators as minimal_generators
from .closed import closed_itemsets as closed_itemsets
from .itemsets import frequent_itemsets as frequent_itemsets
from .options import MiningOptions as MiningOptions
from .rule_generation import association_rules as association_rules
from .search import mine_rules as mine_rules
from .transactions import Transactions as Transactions
