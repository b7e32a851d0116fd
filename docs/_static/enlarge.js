// Link each figure to its largest file, which a phone can then zoom and pan.
for (const image of document.querySelectorAll(".sphx-glr-single-img, .sphx-glr-multi-img")) {
  const link = document.createElement("a");
  link.href = image.srcset.split(",").pop().trim().split(" ")[0] || image.src;
  link.title = "Enlarge";
  link.className = "enlarge";
  image.replaceWith(link);
  link.append(image);
}
