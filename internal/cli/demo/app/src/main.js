import './style.css';

const basket = document.querySelector('output');
let packets = 0;

document.querySelector('button')?.addEventListener('click', () => {
  packets += 1;
  basket?.replaceChildren(`Packets in the basket: ${packets}`);
});
