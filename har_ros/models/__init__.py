"""The model folder, and the experts in it. This side only loads and predicts; `training` writes what it reads."""
