export { calcNet as calc_net, getHostname as get_hostname, inSubnet as in_subnet } from './addresses.ts';
export { ipAddrs as ip_addrs, ipAddrs as ipaddrs, ipInSubnet as ip_in_subnet } from './addresses.ts';
