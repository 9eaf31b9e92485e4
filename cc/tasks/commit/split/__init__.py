"""`cc commit --split`: divide all the uncommitted changes among several commits."""
