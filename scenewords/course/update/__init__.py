"""`scenewords update`: apply a corrected release to a student's copy, and keep their work.

It is a three-way merge. `base` is a file as it was last released to this copy, `local` is the
student's version, and `released` is the corrected one. Where both have changed, `local` is kept.
"""
