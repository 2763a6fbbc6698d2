// The types of the DOM that those of @kayahr/text-encoding refer to.
type BufferSource = ArrayBufferLike | ArrayBufferView;
type TextDecoder = object;
type TextEncoder = object;
type TextDecoderOptions = { fatal?: boolean; ignoreBOM?: boolean };
type TextDecodeOptions = { stream?: boolean };
type TextEncoderEncodeIntoResult = { read: number; written: number };
