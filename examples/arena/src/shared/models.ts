// What the page expects of the models.

/** The level's id in the manifest. Props follow it, far above the ids of imps and crowns. */
export const LEVEL_ID = 2 ** 31;

/** How far an open door has slid along its own x axis. */
export const DOOR_SLIDE = 1.9;

/** The imp's material that takes each player's colour. */
export const SKIN = "Skin";
