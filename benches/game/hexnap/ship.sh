hexnap world art/level.glb -o public/
hexnap bake art/level.glb -o public/ --texture-quality 80
# Small meshes get no levels by default, but these are drawn many times.
hexnap bake art/models/*.glb -o public/ --texture-quality 80 --all-levels
