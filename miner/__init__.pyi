from .options import MiningOptions as MiningOptions
from .transactions import Transactions as Transactions
