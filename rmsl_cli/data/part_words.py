"""The words for the parts of a split, as folders and the cells of tables spell them."""

TRAIN_FOLDERS = {"train", "training"}
VALIDATION_FOLDERS = {"val", "valid", "validation"}
TEST_FOLDERS = {"test", "testing"}
SPLIT_FOLDERS = TRAIN_FOLDERS | VALIDATION_FOLDERS | TEST_FOLDERS

TRAIN_CELLS = TRAIN_FOLDERS | {"0"}
VALIDATION_CELLS = VALIDATION_FOLDERS | {"dev"}
TEST_CELLS = TEST_FOLDERS | {"1"}
