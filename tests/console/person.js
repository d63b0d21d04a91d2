// A camera that shows what `frameFor` gives for the prompt on the page, or else an empty room.

const BETWEEN_FRAMES_MS = 40;

window.tracks = [];
navigator.mediaDevices.getUserMedia = async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1024, height: 768 });
  const context = canvas.getContext("2d");
  const stream = canvas.captureStream();
  const [track] = stream.getTracks();
  const draw = async () => {
    const prompt = document.querySelector("[data-prompt]:not([hidden])")?.dataset.prompt;
    const file = await frameFor(["together", "spread"].includes(prompt) ? prompt : "show");
    if (file) {
      const bytes = Uint8Array.from(atob(file), (each) => each.charCodeAt(0));
      context.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
    } else if (!window.isFrozen) {
      context.fillStyle = "rgb(214 224 232)";
      context.fillRect(0, 0, canvas.width, canvas.height);
    }
    if (track.readyState === "live") setTimeout(draw, BETWEEN_FRAMES_MS);
  };
  draw();
  tracks.push(track);
  return stream;
};
