// The browser's cameras.

// Creases are fine detail, so this asks for many pixels. A camera gives the nearest that it has.
const SIZE = { width: { ideal: 1920 }, height: { ideal: 1080 } };
const JPEG_QUALITY = 0.92;
const TROUBLES = {
  NotAllowedError:
    "The browser was not allowed to use the camera. Allow it in this site's settings, " +
    "beside the address, and start it again.",
  NotFoundError: "No camera was found. Plug one in, or use files.",
  NotReadableError: "The camera does not start. Another program may be using it.",
  OverconstrainedError: "That camera is gone. Start again to use another.",
};

export const WITHHELD =
  "The browser withholds the camera, because this page is not on localhost or HTTPS. " +
  "Open the console at localhost, or serve it over HTTPS. Files work all the same.";

/** The stream stops when `signal` aborts, even if that is while the browser asks for leave. */
export async function openCamera(deviceId, signal) {
  const which = deviceId ? { deviceId: { exact: deviceId } } : { facingMode: "environment" };
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { ...SIZE, ...which } })
    .catch((error) => {
      throw new Error(TROUBLES[error.name] ?? `The camera does not start: ${error.message}`);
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

export function grabFrame(video) {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d").drawImage(video, 0, 0);
  return canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
}
