// Guesses from a material's shader what may be done with the instances that it draws.

import type { Material, ShaderMaterial, WebGLRenderer } from "three";

interface Shading {
  version: number;
  /** Whether the game wrote some of the vertex shader, so that bounds may not hold. */
  mayMoveVertices: boolean;
  /** Whether an instance may look different in another slot than its own. */
  readsInstanceNumber: boolean;
}

/** Whether the shaders that were compiled for a patched material read the instance's number. */
const compiledReads = /* @__PURE__ */ new WeakMap<Material, boolean>();
const shadings = /* @__PURE__ */ new WeakMap<Material, Shading>();

/** three compiles a shader again only when its material's version rises, so this is kept as long. */
export function shadingOf(material: Material): Shading {
  const { version } = material;
  const known = shadings.get(material);
  if (known?.version === version) return known;
  const patch = material.onBeforeCompile.toString();
  const { vertexShader } = material as Partial<ShaderMaterial>;
  // Any node of the game's may hold data for each instance, as `range` does.
  const hasNodes = Object.entries(material).some(([name, node]) => name.endsWith("Node") && node);
  const shading = {
    version,
    mayMoveVertices: hasNodes || vertexShader !== undefined || patch.includes("vertexShader"),
    readsInstanceNumber:
      hasNodes ||
      `${vertexShader}${patch}`.includes("gl_InstanceID") ||
      compiledReads.get(material) === true,
  };
  shadings.set(material, shading);
  return shading;
}

/** A patch may take its text from anywhere, so the shader is read once it has drawn. */
export function readCompiled(renderer: WebGLRenderer, material: Material): void {
  if (!renderer.properties || compiledReads.has(material)) return;
  if (!shadingOf(material).mayMoveVertices) return;
  const { currentProgram } = renderer.properties.get(material) as {
    currentProgram?: { program: WebGLProgram };
  };
  const program = currentProgram?.program;
  if (!program) return;
  const gl = renderer.getContext();
  const sources = (gl.getAttachedShaders(program) ?? []).map((each) => gl.getShaderSource(each));
  // three's own use is to find an instance's morphs, which go with it to its slot.
  const reads = sources
    .join()
    .split("\n")
    .some((line) => line.includes("gl_InstanceID") && !line.includes("morphTexture"));
  compiledReads.set(material, reads);
  shadings.delete(material);
}
