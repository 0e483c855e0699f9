"""Choose the way to judge a table's rows, and judge them."""

from streamscore.config import Config
from streamscore.curation.classes import without_sole_rows
from streamscore.curation.labels import require_rival_classes
from streamscore.curation.networks import Classifier
from streamscore.curation.outputs import classifier_outputs
from streamscore.curation.result import Curation
from streamscore.curation.similarity import similarity_to_class
from streamscore.curation.table import Table
from streamscore.curation.verdicts import judge_by_share, judge_outputs, judge_ranks
from streamscore.errors import UserError


def judge(table: Table, config: Config, classifier: Classifier | None = None) -> Curation:
    settings = config.curation
    if classifier is not None and (table.label is None or settings.method == "similarity"):
        raise UserError("`classifier` needs a `label`, and can't go with `method: similarity`.")
    table.features.require_values()
    names, classes = table.classes()
    comparable = without_sole_rows(classes)
    similarity = similarity_to_class(table.features, comparable)
    if settings.method == "similarity":
        judgement = judge_by_share(similarity, comparable, settings.outlier_share)
    elif table.label is None:
        from streamscore.curation.ranks import replicator_ranks  # Loads the compiled kernel.

        judgement = judge_ranks(replicator_ranks(table, config), classes, settings.outlier_share)
    else:
        require_rival_classes(classes, table.label)
        seed = config.model.seed
        outputs = classifier_outputs(table.features, comparable, settings, seed, classifier)
        judgement = judge_outputs(outputs, comparable)
    return Curation(table, config, names, classes, judgement, similarity)
