/** The colours that the canvas shares with style.css. */
export const RING = "#63d7ee";
export const ENTERED = "#8be28b";
export const RETURNED = "#ffc65c";
export const NIGHT = "#0c121b";
