"""A photograph from 2 bits per pixel, in wavelets and by total variation. It needs PyWavelets.

The photograph is PyWavelets' "camera", by Lav Varshney, who released it under CC0.
"""

import pywt

import qcs
from qcs.figures import style

image = pywt.data.camera().reshape(256, 2, 256, 2).mean(axis=(1, 3))
capture = qcs.measure(image, qcs.lloyd_max(bits=4), delta=0.5)

figure, axes = style.new_figure(columns=3, size=(3.2, 3.7))
axes[0].imshow(image, cmap="gray", vmin=0, vmax=255)
axes[0].set_title("truth")
for ax, basis in zip(axes[1:], ["sym8", "tv"], strict=True):
    found = qcs.recover(capture, basis=basis)
    title = f"{basis}: PSNR {found.psnr(image, peak=255):.1f} dB"
    print(title)
    ax.imshow(found.x, cmap="gray", vmin=0, vmax=255)
    ax.set_title(title)
for ax in axes:
    ax.set_axis_off()
figure.savefig("recover_image.png", dpi=100)
