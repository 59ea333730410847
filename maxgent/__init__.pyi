from .exact.enclosure import Enclosure as Enclosure
from .exact.errors import Disagreement as Disagreement
from .exact.errors import Infeasible as Infeasible
from .exact.errors import InputError as InputError
from .exact.errors import MaxgentError as MaxgentError
from .exact.errors import Unbounded as Unbounded
from .exact.errors import Undecided as Undecided
from .exact.problem import Problem as Problem
