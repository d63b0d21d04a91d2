// The browser's cameras.

// Creases are fine detail, so this asks for many pixels. A camera gives the nearest that it has.
const SIZE = { width: { ideal: 1920 }, height: { ideal: 1080 } };
const JPEG_QUALITY = 0.92;
const LIVE_PIXELS = 1280 * 720; // more would slow the stream on a tablet
const FROZEN_MS = 4000;
const RECENT_MS = 250;
const TROUBLES = {
  NotAllowedError:
    "The browser was not allowed to use the camera. Allow it in this site's settings, " +
    "beside the address.",
  NotFoundError: "No camera was found. Plug one in.",
  NotReadableError: "The camera does not start. Another program may be using it.",
  OverconstrainedError: "That camera is gone. Start again to use another.",
};

export const WITHHELD =
  "The browser withholds the camera, because this page is not on localhost or HTTPS. " +
  "Open the console at localhost, or serve it over HTTPS. Files work all the same.";

const arrivals = new WeakMap(); // when each video had its first picture after its last frame

export class CameraError extends Error {}

/** The stream stops when `signal` aborts, even if that is while the browser asks for leave. */
export async function openCamera(deviceId, signal, facingMode = "environment") {
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode };
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { ...SIZE, ...which } })
    .catch((error) => {
      throw new CameraError(TROUBLES[error.name] ?? `The camera does not start: ${error.message}`);
    });
  const stop = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) stop();
  signal.throwIfAborted();
  signal.addEventListener("abort", stop);
  return stream;
}

/** Ids and names. Browsers tell them only once a camera has been allowed. */
export async function listCameras() {
  const devices = await navigator.mediaDevices.enumerateDevices();
  const cameras = devices.filter(({ kind }) => kind === "videoinput");
  return cameras.map(({ deviceId, label }, index) => [deviceId, label || `Camera ${index + 1}`]);
}

/** Waits for a new picture, so that nothing is ever decided on an old one. */
export function nextPicture(video) {
  return new Promise((resolve, reject) => {
    const freeze = () => {
      video.cancelVideoFrameCallback(request);
      reject(new CameraError("The camera's picture has stopped."));
    };
    const timer = setTimeout(freeze, FROZEN_MS);
    const request = video.requestVideoFrameCallback(() => resolve(clearTimeout(timer)));
  });
}

export async function grabFrame(video, mostPixels = Infinity) {
  // One that came while the last frame was being judged is new enough.
  if (!(performance.now() - arrivals.get(video) < RECENT_MS)) await nextPicture(video);
  arrivals.delete(video);
  video.requestVideoFrameCallback((at) => arrivals.set(video, at));
  const { videoWidth: width, videoHeight: height } = video;
  const scale = Math.min(1, Math.sqrt(mostPixels / (width * height)));
  const canvas = new OffscreenCanvas(scale * width, scale * height);
  canvas.getContext("2d").drawImage(video, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
}

export function grabLiveFrame(video) {
  return grabFrame(video, LIVE_PIXELS);
}
