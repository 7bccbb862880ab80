"""From images to skeletons and silhouettes."""
